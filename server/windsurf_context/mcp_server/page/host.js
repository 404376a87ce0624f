// The conversation with the MCP Apps host, as JSON-RPC over postMessage.

const waiting = new Map();
const notifications = {};
let lastId = 0;
let canCallTools = true;

const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

function request(method, params) {
  return new Promise((resolve, reject) => {
    waiting.set(++lastId, { resolve, reject });
    send({ id: lastId, method, params });
  });
}

function structured(result) {
  if (result.isError || !result.structuredContent) {
    throw new Error(result.content?.[0]?.text ?? "The server sent no result.");
  }
  return result.structuredContent;
}

const callTool = async (name, args) => structured(await request("tools/call", { name, arguments: args }));

function tellModel(text) {
  // Not every host takes this, and the person's action stands either way.
  request("ui/update-model-context", { content: [{ type: "text", text }] }).catch(() => {});
}

function followHost({ theme, styles } = {}) {
  if (theme) document.documentElement.dataset.theme = theme;
  for (const [name, value] of Object.entries(styles?.variables ?? {})) {
    if (name.startsWith("--") && value) document.documentElement.style.setProperty(name, value);
  }
}

addEventListener("message", ({ source, data }) => {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  if (!data.method) {
    const pending = waiting.get(data.id);
    waiting.delete(data.id);
    if (data.error) pending?.reject(new Error(data.error.message));
    else pending?.resolve(data.result);
  } else if (data.id === undefined) {
    notifications[data.method]?.(data.params);
  } else if (data.method === "ping" || data.method === "ui/resource-teardown") {
    send({ id: data.id, result: {} });
  } else {
    send({ id: data.id, error: { code: -32601, message: "Method not found" } });
  }
});
