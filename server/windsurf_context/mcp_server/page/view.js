// Draws the plan. Rule text is untrusted. It reaches the page only as text nodes and attribute values, through `el`.

const TYPES = ["pattern", "config", "decision", "discovery", "preference", "manual"];
const TRIGGERS = { always_on: "always on", glob: "glob", model_decision: "model decision", manual: "manual" };
const PLANNED = { add: "to add", update: "to update", remove: "to remove" };
const ROWS_AT_ONCE = 120;
const NOTES_SHOWN = 200;

const $ = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en-US");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter(Boolean));
  return node;
}

function drawAttention() {
  const { warnings, skipped, withheld } = state.plan;
  const isSerious = (warning) => ["secret", "hidden_text"].includes(warning.code);
  const notes = [
    ...warnings.filter(isSerious).map((w) => [w.code === "secret" ? "Secret" : "Hidden", "danger", w.path, w.message]),
    ...withheld.map(({ scope, count, message }) => [
      "Withheld", "", "", scope === "memory" ? message : `${counted(count, `${scope} file`)}, not opened unless you turn on the switch above.`,
    ]),
    ...skipped.map((entry) => ["Skipped", "", entry.path, entry.message]),
    ...warnings.filter((w) => !isSerious(w)).map((w) => ["Warning", "warning", w.path, w.message]),
  ];
  $("attention-count").hidden = notes.length === 0;
  $("attention-count").textContent = `Needs attention (${number(notes.length)})`;
  const rest = notes.length - NOTES_SHOWN;
  if (rest > 0) notes.splice(NOTES_SHOWN, rest, ["More", "", "", `${number(rest)} more. Ask in the chat to see them all.`]);
  const withCode = (message) => message.split("`").map((part, index) => (index % 2 ? el("code", { class: "path" }, part) : part));
  $("attention").replaceChildren(
    ...notes.map(([label, tone, path, message]) =>
      el("li", {}, el("span", { class: `chip ${tone}` }, label),
        el("span", {}, path && el("span", { class: "path" }, path), el("span", { class: "muted" }, ...withCode(message))))),
  );
}

function drawList() {
  const words = $("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const onlyDoubtful = $("doubtful").getAttribute("aria-pressed") === "true";
  state.matching = state.plan.items.filter((item) => {
    const facts = [item.title, item.path, typeOf(item), actionOf(item), TRIGGERS[item.trigger], item.scope, item.globs];
    const text = facts.join(" ").toLowerCase();
    return (!onlyDoubtful || item.doubtful) && words.every((word) => text.includes(word));
  });
  Object.assign(state, { rows: [], groups: [] });
  $("groups").replaceChildren();
  $("list").scrollTop = 0;
  $("nothing").hidden = state.matching.length > 0;
  $("nothing").textContent = state.plan.items.length
    ? "No item matches this filter."
    : "Nothing to import. This folder has no rules, workflows or skills in .windsurf or .devin, no AGENTS.md, and no readable Memories.";
  drawMoreRows();
}

function drawMoreRows() {
  for (const item of state.matching.slice(state.rows.length, state.rows.length + ROWS_AT_ONCE)) {
    if (state.groups.at(-1)?.path !== item.path) state.groups.push(drawGroup(item));
    state.rows.push(drawRow(item, state.groups.at(-1).node));
  }
  const rest = state.matching.length - state.rows.length;
  $("more").hidden = rest === 0;
  $("more").textContent = `Show more (${number(rest)} left)`;
  update();
}

function drawGroup(first) {
  const items = state.matching.filter((item) => item.path === first.path && isEditable(item));
  const tick = el("input", { type: "checkbox", "aria-label": `Import all of ${first.path}` });
  tick.addEventListener("change", () => {
    for (const item of items) choose(state.ticks, item, tick.checked, !item.excluded);
    changed();
  });
  const heading = el("h2", {},
    el("span", { class: "path" }, first.path),
    first.scope !== "workspace" && el("span", { class: "chip warning" }, first.scope),
    !["rule", "agents"].includes(first.kind) && el("span", { class: "chip" }, first.kind),
    first.trigger && el("span", { class: `chip ${first.trigger}` }, TRIGGERS[first.trigger]),
    first.globs && el("span", { class: "path muted" }, first.globs.join(", ")),
    first.workspace && el("span", { class: "muted" }, `of ${first.workspace}`));
  const description = first.kind === "rule" && first.description && el("p", { class: "muted", dir: "auto" }, first.description);
  const node = el("section", { class: "group" }, el("div", { class: "source" }, tick, el("div", {}, heading, description)));
  $("groups").append(node);
  return { path: first.path, items, tick, node };
}

function drawRow(item, group) {
  const tick = el("input", { type: "checkbox", "aria-label": `Import ${item.title}` });
  const title = el("button", { type: "button", class: "title", "aria-expanded": false }, el("bdi", {}, item.title));
  const picker = el("select", { "aria-label": `Type of ${item.title}` }, ...TYPES.map((type) => el("option", {}, type)));
  const action = el("span", {});
  const node = el("div", { class: "item" }, tick, title, picker, action);
  if (item.doubtful) picker.title = "This type is a guess. Check it.";
  tick.addEventListener("change", () => { choose(state.ticks, item, tick.checked, !item.excluded); changed(); });
  picker.addEventListener("change", () => { choose(state.types, item, picker.value, item.type); changed(); });
  title.addEventListener("click", () => toggleDetail(item, node, title));
  group.append(node);
  return { item, node, tick, picker, action };
}

function update() {
  const { plan, busy, imported } = state;
  $("loading").hidden = Boolean(plan) || !busy;
  $("plan").hidden = !plan;
  $("refresh").hidden = !canCallTools;
  if (!plan) return;
  const locked = Boolean(busy || imported) || !canCallTools;
  for (const { item, node, tick, picker, action } of state.rows) {
    const planned = actionOf(item);
    tick.checked = isTicked(item) && planned !== "remove";
    tick.disabled = locked || !isEditable(item);
    picker.value = typeOf(item);
    picker.disabled = tick.disabled || !tick.checked;
    action.textContent = planned;
    action.className = `action ${planned}`;
    node.classList.toggle("off", !tick.checked);
    node.classList.toggle("unsure", Boolean(isUnsure(item)));
  }
  for (const { items, tick } of state.groups) {
    tick.checked = items.length > 0 && items.every(isTicked);
    tick.indeterminate = !tick.checked && items.some(isTicked);
    tick.disabled = locked || items.length === 0;
  }
  $("controls").disabled = locked;
  if (!busy) for (const name of SWITCHES) $(name).checked = Boolean(state.args[name]);
  $("prune-label").hidden = !(plan.counts.missing || state.args.prune);
  const doubtful = plan.items.filter((item) => item.doubtful).length;
  $("doubtful").hidden = doubtful === 0;
  $("doubtful").textContent = `${number(doubtful)} doubtful`;
  $("tools").hidden = $("size").hidden = plan.items.length === 0;
  updateSize();
  updateOutcome(locked);
}

function updateSize() {
  const { items, always_on: { file_limit, total_limit } } = state.plan;
  const counts = (item) => item.trigger === "always_on" && ["add", "update", "unchanged"].includes(actionOf(item));
  const chars = items.filter(counts).reduce((sum, item) => sum + item.chars, 0);
  const most = Math.max(chars, total_limit * 1.15);
  const share = (value) => `${(100 * value) / most}%`;
  $("size-text").textContent = `Always on: ${counted(chars, "character")}`;
  $("size-note").textContent = chars > total_limit
    ? `Over early Windsurf’s total of ${number(total_limit)}; all of it is imported`
    : "Within early Windsurf’s total";
  $("bar").setAttribute("aria-valuenow", chars);
  $("bar").setAttribute("aria-valuemax", Math.round(most));
  $("fill").style.width = share(chars);
  $("fill").className = chars > total_limit ? "warning" : "";
  for (const [id, limit, label] of [["file-limit", file_limit, "a file"], ["total-limit", total_limit, "in all"]]) {
    $(id).style.left = share(limit);
    $(id).textContent = file_limit / most > 0.22 ? `${number(limit)} ${label}` : "";
  }
}

function updateOutcome(locked) {
  const { plan, busy, imported } = state;
  const counts = { add: 0, update: 0, remove: 0, missing: 0, unchanged: 0, excluded: 0 };
  for (const item of plan.items) counts[actionOf(item)] += 1;
  const words = imported ? { add: "added", update: "updated", remove: "removed" } : PLANNED;
  $("counts").replaceChildren(
    ...Object.entries(imported?.counts ?? counts).filter(([, count]) => count)
      .map(([action, count]) => el("li", { class: action }, `${number(count)} ${words[action] ?? action}`)),
  );
  const hasWork = plan.has_changes || isEdited();
  const changes = counts.add + counts.update + counts.remove;
  $("import").hidden = Boolean(imported);
  $("import").disabled = locked || state.stale || !hasWork;
  $("import").textContent = changes ? `Import ${counted(changes, changes === counts.add ? "item" : "change")}` : "Import";
  $("undo").hidden = !imported?.import_id;
  $("undo").disabled = Boolean(busy);
  let idle = hasWork || !plan.items.length ? "Nothing has been written yet." : "The store is up to date.";
  if (!canCallTools) idle = "This app cannot call tools here. Ask in the chat to import.";
  if (imported) idle = imported.import_id ? "Imported. Your files were not touched." : "Nothing needed to change.";
  $("status").textContent = busy || state.note || idle;
  $("status").className = imported && !busy ? "add" : "";
}
