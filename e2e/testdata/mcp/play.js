// Lists the tools, acts and plays a whole game through the official TypeScript client.
// Usage: node play.js OPPONENT [PROGRAM], with GATEWAY_URL and GATEWAY_TOKEN set. With PROGRAM, it speaks stdio.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";

const [opponent, program] = process.argv.slice(2);
const { GATEWAY_URL = "", GATEWAY_TOKEN = "" } = process.env;

const client = new Client({ name: "play", version: "1" });
client.onerror = (/** @type {Error} */ error) => {
  if (error.name !== "AbortError") assert.fail(error); // anything on stdout but the protocol comes here
};
await client.connect(
  program
    ? new StdioClientTransport({ command: program, args: ["mcp"], env: { GATEWAY_URL, GATEWAY_TOKEN } })
    : new StreamableHTTPClientTransport(new URL("/mcp", GATEWAY_URL), { requestInit: { headers: { Authorization: `Bearer ${GATEWAY_TOKEN}` } } }),
);

/**
 * @param {string} name
 * @param {Record<string, unknown>} [args]
 * @param {boolean} [fails]
 * @returns {Promise<string>}
 */
async function call(name, args = {}, fails = false) {
  const { content, isError = false } = CallToolResultSchema.parse(await client.callTool({ name, arguments: args }));
  assert(content[0].type === "text");
  assert.equal(isError, fails, content[0].text);
  return content[0].text;
}

const { tools } = await client.listTools();
assert.deepEqual(tools.map((tool) => tool.name).sort(), ["act", "answer", "invite", "journal", "look", "move", "release", "talk", "wait"]);
assert.match(client.getInstructions() ?? "", /<untrusted>/);

assert.match(await call("look"), /"scene":"f1"/);
assert.match(await call("act", { verb: "move", args: { scene: "study" } }), /^Completed\./);
assert.match(await call("look"), /"scene":"study"/);
assert.match(await call("act", { verb: "fly" }, true), /^VALIDATION_FAILED\./);

let text = await call("invite", { game: "connect4", opponent });
while (!/^(Game over|game ended):/m.test(text)) {
  const legal = /^Legal moves: (\d)/m.exec(text);
  text = legal ? await call("move", { move: legal[1] }) : await call("wait");
}
await call("release");
await client.close();
console.log(text);
