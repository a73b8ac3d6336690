#!/bin/bash
# Starts a server, asks it for the route, and lets a sensor go bad on the way. It needs curl.
set -euo pipefail
cd "$(dirname "$0")"
coproc server { exec "${WEIR:-weir}" serve --listen=127.0.0.1:0 -f town.options 2>&1; }
trap 'kill "$server_PID"' EXIT
read -r _ _ _ url <&"${server[0]}"

# post PATH TYPE FILE
post() { curl -sS --noproxy '*' --fail-with-body -H "Content-Type: $2" --data-binary "@$3" "$url$1"; }

echo "Discovery:"
post requests text/turtle request.ttl
exec {results}< <(curl -sSN --noproxy '*' "${url}requests/1/results")
until curl -sS --noproxy '*' "${url}metrics" | grep -x 'weir_subscribers 1' >/dev/null; do sleep 0.05; done

post events text/csv morning.csv >/dev/null
post events text/turtle degradation.ttl >/dev/null
post events text/csv later.csv >/dev/null
curl -sS --noproxy '*' -X DELETE "${url}requests/1"

echo "The live route:"
sed -nE '/^data: /{ s///; s/\{"type":"literal","value":("[^"]*")[^}]*\}/\1/g; p }' <&"$results"
