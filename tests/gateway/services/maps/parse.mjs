// Reads a JSON list of [diagram, whether to draw it], and prints what Mermaid makes of each.
import { readFileSync } from "node:fs";
import mermaid from "mermaid";

const results = [];
for (const [text, draw] of JSON.parse(readFileSync(0, "utf8"))) {
  try {
    await mermaid.parse(text);
    results.push({ svg: draw ? (await mermaid.render(`d${results.length}`, text)).svg : "" });
  } catch (error) {
    results.push({ error: String(error) });
  }
}
console.log(JSON.stringify(results));
