// The plan, what the person has changed in it, and what they can do with it.

const SWITCHES = ["include_global", "include_enterprise", "prune"];
const PLAN_ARGUMENTS = ["workspace", "exclude", "include", "types", "memory_workspaces", ...SWITCHES];
const STALE = "The files or the store changed since this preview, so nothing was written. Refresh it to see what is new.";

const state = {
  firstCall: {},
  args: null,
  plan: null,
  ticks: new Map(),
  types: new Map(),
  busy: null,
  stale: false,
  imported: null,
  note: "",
  matching: [],
  rows: [],
  groups: [],
};

const isTicked = (item) => state.ticks.get(item.id) ?? !item.excluded;
const typeOf = (item) => state.types.get(item.id) ?? item.type;
const isUnsure = (item) => item.doubtful && !state.types.has(item.id);
const isEditable = (item) => !item.pinned && (item.action !== "remove" || item.excluded);
const isEdited = () => state.ticks.size + state.types.size > 0;

function actionOf(item) {
  let action = item.action;
  if (state.ticks.has(item.id)) {
    if (!isTicked(item)) return action === "add" ? "excluded" : "remove";
    action = action === "excluded" ? "add" : "unchanged";
  }
  return state.types.has(item.id) && ["unchanged", "missing"].includes(action) ? "update" : action;
}

function choose(choices, item, value, original) {
  if (value === original) choices.delete(item.id);
  else choices.set(item.id, value);
}

function chosenArguments() {
  const merged = (given = [], ticked) => [
    ...(given ?? []).filter((name) => !state.ticks.has(name)),
    ...[...state.ticks].filter(([, value]) => value === ticked).map(([id]) => id),
  ];
  const { exclude, include, types } = state.args;
  return {
    ...state.args,
    exclude: merged(exclude, false),
    include: merged(include, true),
    types: { ...types, ...Object.fromEntries(state.types) },
  };
}

function planArguments(call) {
  // Some hosts pass on a list as the JSON text that the model wrote.
  const parsed = (value) => (typeof value === "string" && /^[[{]|^true$|^false$/.test(value) ? JSON.parse(value) : value);
  return Object.fromEntries(
    PLAN_ARGUMENTS.filter((name) => call[name] != null).map((name) => [name, name === "workspace" ? call[name] : parsed(call[name])]),
  );
}

async function wholePreview(args, first) {
  const whole = first ?? (await callTool("preview_import", args));
  for (let page = whole; page.next_cursor; ) {
    page = await callTool("preview_import", { ...args, cursor: page.next_cursor });
    for (const key of ["items", "warnings", "skipped", "withheld"]) whole[key].push(...page[key]);
  }
  const items = new Map();
  for (const part of whole.items) {
    const item = items.get(part.id);
    if (!item) items.set(part.id, part);
    else for (const key of ["text", "diff"]) if (part[key]) item[key] = (item[key] ?? "") + part[key];
  }
  return { ...whole, items: [...items.values()] };
}

async function showFirstResult(result) {
  const first = structured(result);
  const call = state.firstCall;
  const args = { ...planArguments(call), workspace: first.workspace };
  // Import covers the whole plan, so the page never shows just a part of it.
  const isPartial = call.cursor || call.only?.length;
  showPlan(args, await (isPartial ? wholePreview(args) : wholePreview(call, first)));
}

function showPlan(args, plan) {
  const items = new Map(plan.items.map((item) => [item.id, item]));
  for (const [id, ticked] of state.ticks) if (!items.has(id) || ticked === !items.get(id).excluded) state.ticks.delete(id);
  for (const id of state.types.keys()) if (!items.has(id)) state.types.delete(id);
  Object.assign(state, { args, plan, stale: false, imported: null });
  $("workspace").textContent = plan.workspace;
  drawAttention();
  drawList();
}

// What the person can do

async function attempt(activity, work) {
  if (state.busy) return;
  const focused = document.activeElement;
  Object.assign(state, { busy: activity, note: "" });
  $("problem").hidden = true;
  update();
  try {
    await work();
  } catch (error) {
    state.stale ||= error.message === STALE || error.message.includes("plan is out of date");
    showProblem(state.stale ? STALE : error.message);
  }
  state.busy = null;
  update();
  // Disabling a control drops the keyboard's place, so it is given back, to the control that now makes sense.
  if (focused !== document.body) {
    [focused, $("refresh"), $("undo"), $("import")].find((node) => node.offsetParent && !node.disabled)?.focus();
  }
}

function showProblem(message) {
  $("loading").hidden = true;
  $("problem-text").textContent = message;
  $("problem").hidden = false;
}

function refresh(changes = {}) {
  return attempt("Reading the workspace…", async () => {
    const args = { ...(state.args ?? planArguments(state.firstCall)), ...changes };
    // Choices about a scope that is switched off would be refused as unknown.
    const dropped = (state.plan?.items ?? []).filter((item) => args[`include_${item.scope}`] === false);
    const names = new Set(dropped.flatMap((item) => [item.id, item.path]));
    for (const key of ["exclude", "include"]) args[key] &&= args[key].filter((name) => !names.has(name));
    args.types &&= Object.fromEntries(Object.entries(args.types).filter(([id]) => !names.has(id)));
    showPlan(args, await wholePreview(args));
    reportChoices();
  });
}

function importPlan() {
  return attempt("Importing…", async () => {
    const args = chosenArguments();
    const plan = isEdited() ? await callTool("preview_import", args) : state.plan;
    if (plan.state_id !== state.plan.state_id) throw new Error(STALE);
    clearTimeout(reportTimer);
    state.imported = await callTool("import_workspace", { ...args, plan_id: plan.plan_id });
    tellModel(
      `The user pressed Import in the preview, so do not import again. import_id: ${state.imported.import_id}. ` +
        `Counts: ${JSON.stringify(state.imported.counts)}. Arguments: ${JSON.stringify(args)}`,
    );
  });
}

function undoImport() {
  return attempt("Undoing…", async () => {
    const { workspace, include_global, include_enterprise } = state.args;
    const { import_id } = state.imported;
    await callTool("undo_import", { workspace, import_id, include_global, include_enterprise });
    tellModel(`The user pressed Undo in the preview. Import ${import_id} was undone, and the store is as it was before.`);
    Object.assign(state, { imported: null, note: "Undone. The store is as it was." });
    showPlan(state.args, await wholePreview(state.args));
  });
}

let reportTimer;
function reportChoices() {
  clearTimeout(reportTimer);
  reportTimer = setTimeout(() => {
    tellModel(`The user changed the preview, and has not imported it. Arguments: ${JSON.stringify(chosenArguments())}`);
  }, 400);
}

function changed() {
  state.note = "";
  update();
  reportChoices();
}

async function toggleDetail(item, row, button) {
  const open = button.getAttribute("aria-expanded") !== "true";
  button.setAttribute("aria-expanded", open);
  row.querySelector(".detail")?.remove();
  if (!open) return;
  const [first, last] = item.lines;
  const facts = `Lines ${first}–${last} · ${Math.round(item.confidence * 100)}% sure of “${item.type}”: ${item.reason}`;
  const text = el("pre", { tabindex: 0, dir: "auto" }, "Loading…");
  row.append(el("div", { class: "detail" }, el("p", { class: "muted" }, facts), text));
  try {
    if (item.text === undefined) {
      const plan = await wholePreview({ ...state.args, detail: "full", only: [item.id] });
      if (!state.imported && plan.state_id !== state.plan.state_id) throw new Error(STALE);
      Object.assign(item, { text: plan.items[0].text, diff: plan.items[0].diff });
    }
    const tone = (line) => ({ "+": "add", "-": "remove", "@": "muted" })[line[0]] ?? "";
    if (item.diff) text.replaceChildren(...item.diff.split("\n").map((line) => el("span", { class: tone(line) }, line)));
    else text.textContent = item.text;
  } catch (error) {
    text.textContent = error.message;
  }
}
