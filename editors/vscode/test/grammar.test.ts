import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { loadWASM, OnigScanner, OnigString } from "vscode-oniguruma";
import { type IGrammar, INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

const repository = process.env.EFFC_REPOSITORY ?? "../..";

async function loadGrammar(): Promise<IGrammar> {
  await loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const path = "syntaxes/effc.tmLanguage.json";
  const registry = new Registry({
    onigLib: Promise.resolve({
      createOnigScanner: (patterns) => new OnigScanner(patterns),
      createOnigString: (text) => new OnigString(text),
    }),
    loadGrammar: async () => parseRawGrammar(readFileSync(path, "utf8"), path),
  });
  const grammar = await registry.loadGrammar("source.effc");
  assert.ok(grammar);
  return grammar;
}

const loaded = loadGrammar();

/** Gives each token's text with its innermost scope, and how many constructs are open at the end. */
function tokenize(grammar: IGrammar, text: string): { tokens: string[]; open: number } {
  const tokens: string[] = [];
  let state = INITIAL;
  for (const line of text.split("\n")) {
    const result = grammar.tokenizeLine(line, state);
    state = result.ruleStack;
    for (const token of result.tokens) {
      tokens.push(`${line.slice(token.startIndex, token.endIndex)} ${token.scopes.at(-1)?.replace(".effc", "")}`);
    }
  }
  return { tokens, open: state.depth - 1 };
}

const examples: [string, ...string[]][] = [
  ['@import("mail")', "@import storage.type.annotation", "mail string.quoted.double"],
  ["effect State<T> { fun get(): T }", "effect storage.type", "State entity.name.type", "get entity.name.function"],
  ["fun f() uses none", "uses keyword.control.effect", "none constant.language"],
  ["handle { } with Log { log(x) -> resume(0xFF) }", "handle keyword.control.effect", "with keyword.control.effect"],
  ["mask<Log> { resume(1_000.5e3) }", "mask keyword.control.effect", "1_000.5e3 constant.numeric"],
  ["val handle = with(data) { value }", "handle variable.other", "with entity.name.function", "data variable.other"],
  ["data class Café(val été: Int)", "data storage.modifier", "Café entity.name.type", "été variable.other"],
  ["for (value in 1..2) return@outer", "value variable.other", ".. keyword.operator", "@outer entity.name.label"],
  [
    '"$a \\n $\u007b f { "}" } } b"',
    "$a variable.other.template",
    "\\n constant.character.escape",
    " b string.quoted.double",
  ],
  ['"""\n\\n "x" $a\n""""; val b', '\\n "x"  string.quoted.triple', "val storage.type"],
  ["/* a /* b */ c */ val", " c  comment.block", "val storage.type"],
  ["'\"'; '😀'; notion.`API-get \"if`(1)", "'😀' string.quoted.single", '`API-get "if` entity.name.function'],
  ['"never closed\nval', "val storage.type"],
  ["#!/usr/bin/env effc", "#!/usr/bin/env effc comment.line.shebang"],
];

for (const [text, ...wanted] of examples) {
  test(text, async () => {
    const { tokens } = tokenize(await loaded, text);
    for (const token of wanted) {
      assert.ok(tokens.includes(token), `no ${JSON.stringify(token)} in ${JSON.stringify(tokens)}`);
    }
  });
}

test("no string or comment of a real script is left open", async () => {
  for (const directory of ["stdlib", "samples/effects", "testdata/kotlin"]) {
    const names = readdirSync(join(repository, directory)).filter((name) => /\.(effc|kts?)$/.test(name));
    assert.notEqual(names.length, 0);
    for (const name of names) {
      assert.equal(tokenize(await loaded, readFileSync(join(repository, directory, name), "utf8")).open, 0, name);
    }
  }
});
