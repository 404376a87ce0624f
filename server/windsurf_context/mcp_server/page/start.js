// Connects the controls and the host to the plan.

Object.assign(notifications, {
  "ui/notifications/host-context-changed": followHost,
  "ui/notifications/tool-input": (params) => { state.firstCall = params.arguments ?? {}; },
  "ui/notifications/tool-result": (result) => attempt("Loading the preview…", () => showFirstResult(result)),
  "ui/notifications/tool-cancelled": () => showProblem("The preview was cancelled. Nothing was written."),
});

for (const name of SWITCHES) $(name).addEventListener("change", () => refresh({ [name]: $(name).checked }));
$("refresh").addEventListener("click", () => refresh());
$("import").addEventListener("click", importPlan);
$("undo").addEventListener("click", undoImport);
$("filter").addEventListener("input", drawList);
$("more").addEventListener("click", () => {
  const next = state.rows.length;
  drawMoreRows();
  state.rows[next].node.querySelector(".title").focus();
});
$("doubtful").addEventListener("click", () => {
  $("doubtful").setAttribute("aria-pressed", $("doubtful").getAttribute("aria-pressed") !== "true");
  drawList();
});

request("ui/initialize", {
  protocolVersion: "2026-01-26",
  appInfo: { name: "windsurf-context", version: "1" },
  appCapabilities: {},
}).then(({ hostContext, hostCapabilities }) => {
  followHost(hostContext);
  canCallTools = Boolean(hostCapabilities?.serverTools);
  send({ method: "ui/notifications/initialized" });
  new ResizeObserver(() => {
    send({ method: "ui/notifications/size-changed", params: { height: Math.ceil(document.body.offsetHeight) } });
  }).observe(document.body);
}, (error) => showProblem(`The host refused the preview: ${error.message}`));
