const byId = (id) => document.getElementById(id);
const rules = [...document.querySelectorAll("button.rule")];
const views = ["flow", "rete"];
const zoom = { flow: 1, rete: 1 };
let view = "flow";
let chosen = null;

const boxesOf = (rule, name) => rule.dataset[name].split(" ").filter(Boolean);
const picture = () => byId(`${view}-view`).querySelector("svg");

function setZoom(factor) {
  zoom[view] = Math.min(Math.max(factor, 0.05), 4);
  const { width, height } = picture().viewBox.baseVal;
  picture().setAttribute("width", width * zoom[view]);
  picture().setAttribute("height", height * zoom[view]);
}

const fittingZoom = () => (byId(`${view}-view`).clientWidth - 40) / picture().viewBox.baseVal.width;

function reveal() {
  const boxes = chosen ? boxesOf(chosen, view) : [];
  byId(boxes.at(-1))?.scrollIntoView({ block: "center", inline: "nearest" });
}

function show(name) {
  view = name;
  for (const other of views) {
    byId(`${other}-view`).hidden = other !== name;
    byId(`show-${other}`).setAttribute("aria-pressed", other === name);
  }
  // Below four fifths the text is hard to read, so a wide picture scrolls instead.
  setZoom(Math.min(Math.max(fittingZoom(), 0.8), 1.33));
  reveal();
}

function choose(rule) {
  chosen?.setAttribute("aria-pressed", false);
  chosen = rule === chosen ? null : rule;
  chosen?.setAttribute("aria-pressed", true);
  byId("place").textContent = chosen ? `${chosen.textContent} (${chosen.dataset.place})` : "";
  byId("text").textContent = chosen?.dataset.text ?? "";
  const lit = new Set(chosen ? views.flatMap((name) => boxesOf(chosen, name)) : []);
  document.body.classList.toggle("chosen", chosen !== null);
  for (const part of document.querySelectorAll(".node, .edge")) {
    part.classList.toggle("lit", part.id.split("-").every((id) => lit.has(id)));
  }
}

for (const rule of rules) {
  rule.addEventListener("click", () => {
    choose(rule);
    reveal();
  });
}
for (const node of document.querySelectorAll(".node")) {
  node.addEventListener("click", () => {
    const users = rules.filter((rule) => boxesOf(rule, view).includes(node.id));
    if (users.length === 0) return;
    choose(users[(users.indexOf(chosen) + 1) % users.length]);
    chosen?.scrollIntoView({ block: "nearest" });
  });
}
for (const title of document.querySelectorAll("svg title")) title.remove();
for (const name of views) byId(`show-${name}`).addEventListener("click", () => show(name));
byId("smaller").addEventListener("click", () => setZoom(zoom[view] / 1.25));
byId("larger").addEventListener("click", () => setZoom(zoom[view] * 1.25));
byId("fit").addEventListener("click", () => setZoom(fittingZoom()));
byId("search").addEventListener("input", ({ target }) => {
  for (const rule of rules) rule.hidden = !rule.textContent.toLowerCase().includes(target.value.toLowerCase());
});
show(view);
