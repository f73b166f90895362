// Starts `cuahead lsp` for the workspace. Everything else is the server's.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @param {vscode.OutputChannel} outputChannel */
async function restart(outputChannel) {
  await deactivate();
  const settings = vscode.workspace.getConfiguration("cuahead");
  const command = settings.get("path", "cuahead");
  const args = ["lsp", ...settings.get("arguments", /** @type {string[]} */ ([]))];
  // A header that a .cu file includes is often C or C++ to VS Code.
  const documentSelector = ["cuda-cpp", "cpp", "c"].map((language) => ({
    scheme: "file",
    language,
  }));
  client = new LanguageClient("cuahead", { command, args }, { documentSelector, outputChannel });
  try {
    await client.start();
  } catch {
    void vscode.window.showErrorMessage(
      `"${command} lsp" did not start. Check the settings cuahead.path and cuahead.arguments.`,
    );
  }
}

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  const outputChannel = vscode.window.createOutputChannel("cuahead");
  let started = restart(outputChannel);
  const queueRestart = () => (started = started.then(() => restart(outputChannel)));
  context.subscriptions.push(
    outputChannel,
    vscode.commands.registerCommand("cuahead.restart", queueRestart),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("cuahead")) void queueRestart();
    }),
  );
}

async function deactivate() {
  // A server that is slow to stop is killed, and that is reported as a failure.
  if (client?.isRunning()) await client.stop().catch(() => {});
}

module.exports = { activate, deactivate };
