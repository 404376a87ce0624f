// Shows the page in a sandboxed frame behind the official AppBridge. `callTool` is the test's way to the real server.
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

window.modelContext = [];

window.showApp = async (html, args, result, theme) => {
  const frame = document.createElement("iframe");
  frame.sandbox = "allow-scripts";
  frame.style = "display: block; width: 100%; border: 0";
  document.body.style.margin = 0;
  document.body.append(frame);

  const capabilities = { serverTools: {}, updateModelContext: { text: {} } };
  const bridge = new AppBridge(null, { name: "test host", version: "1" }, capabilities, { hostContext: { theme } });
  bridge.oncalltool = (params) => window.callTool(params.name, JSON.stringify(params.arguments));
  bridge.onupdatemodelcontext = async ({ content }) => {
    window.modelContext.push(content[0].text);
    return {};
  };
  bridge.onsizechange = ({ height }) => { frame.style.height = `${height}px`; };
  bridge.oninitialized = async () => {
    await bridge.sendToolInput({ arguments: args });
    await bridge.sendToolResult(result);
  };
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html;
  window.bridge = bridge;
};
