#!/usr/bin/env python3
"""Writes zone temperatures as TriG, a reading for each sensor every five minutes, with one fault of each kind a day."""
import argparse
import csv
import datetime
import json
import math
import random
import sys

READINGS_A_DAY = 288
START = datetime.datetime(2026, 3, 2, tzinfo=datetime.timezone.utc)
# How many readings each fault lasts.
FAULTS = {"hot": 13, "silent": 12, "stuck": 30, "jumping": 4, "rising": 13}


def healthy(number: int, dice: random.Random) -> float:
    """A daily swing with a zigzag on it, so that no two readings in a row are equal and no three rise."""
    return 21 + math.sin(2 * math.pi * number / READINGS_A_DAY) + (1 - 2 * (number % 2)) * dice.uniform(0.1, 0.25)


def faulty(kind: str, step: int, usual: float, before: float) -> float | None:
    """The reading so many steps into a fault. `before` is the last one before the fault."""
    left = FAULTS[kind] - step
    if kind == "hot":
        return usual + 2.2 * min(step + 1, 3, left)
    if kind == "jumping":
        return usual + left
    if kind == "rising":
        return before + min(0.3 * (step + 1), 0.75 * left)
    return before if kind == "stuck" else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sensors", type=argparse.FileType(), help="a CSV file with the column `sensor` (default: those of model.ttl)")
    parser.add_argument("--faults", type=argparse.FileType("w"), help="where to list the planted faults, as CSV")
    parser.add_argument("--json", action="store_true", help="write a line of JSON for each reading, as a device would publish it")
    parser.add_argument("--days", type=int, default=1)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    sensors = [row["sensor"] for row in csv.DictReader(options.sensors)] if options.sensors else [f"http://example.org/t{n}" for n in range(1, 7)]
    if len(sensors) < len(FAULTS):
        parser.error(f"it takes at least {len(FAULTS)} sensors")
    dice = random.Random(options.seed)
    planted = {(sensor, day): (kind, day * READINGS_A_DAY + dice.randrange(10, READINGS_A_DAY - 40))
               for day in range(options.days) for kind, sensor in zip(FAULTS, dice.sample(sensors, len(FAULTS)))}
    if options.faults:
        csv.writer(options.faults).writerows([("rule", "sensor"), *((kind, sensor) for (sensor, _), (kind, _) in planted.items())])

    if not options.json:
        print("PREFIX : <http://example.org/> PREFIX sosa: <http://www.w3.org/ns/sosa/> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>")
    last: dict[str, float] = {}
    for number in range(options.days * READINGS_A_DAY + 1):
        time = (START + datetime.timedelta(minutes=5 * number)).strftime("%Y-%m-%dT%H:%M:%SZ")
        for place, sensor in enumerate(sensors):
            usual = healthy(number, dice)
            kind, start = planted.get((sensor, number // READINGS_A_DAY), ("", 0))
            value: float | None = usual
            if kind and 0 <= number - start < FAULTS[kind]:
                value = faulty(kind, number - start, usual, last[sensor])
            else:
                last[sensor] = usual
            if value is not None and options.json:
                print(json.dumps({"madeBySensor": sensor, "hasSimpleResult": round(value, 2), "resultTime": time}))
            elif value is not None:
                sys.stdout.write(f":reading-{number}-{place} {{ [] sosa:madeBySensor <{sensor}> ; sosa:hasSimpleResult {value:.2f} ; "
                                 f'sosa:resultTime "{time}"^^xsd:dateTime }}\n')


if __name__ == "__main__":
    main()
