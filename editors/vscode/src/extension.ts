import { homedir } from "node:os";
import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

async function restart(): Promise<void> {
  await deactivate();
  const command = workspace.getConfiguration("effc").get("path", "effc");
  // Windows looks for a program in the working directory first, so that must not be a stranger's folder.
  const server = { command, args: ["lsp"], options: { cwd: homedir() } };
  const documentSelector = ["file", "untitled"].map((scheme) => ({ language: "effc", scheme }));
  client = new LanguageClient("effc", "effc", server, { documentSelector });
  try {
    await client.start();
  } catch {
    void window.showErrorMessage(`Cannot start "${command} lsp". Install effc, or set effc.path.`);
  }
}

export async function activate(context: ExtensionContext): Promise<void> {
  context.subscriptions.push(
    commands.registerCommand("effc.restart", restart),
    workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("effc.path")) {
        await restart();
      }
    }),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  const running = client?.isRunning() ? client : undefined;
  client = undefined;
  await running?.dispose();
}
