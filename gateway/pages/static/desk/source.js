// Brings the marked span into view, and offers whatever is selected for the basket.
const text = document.getElementById("text");
const button = document.getElementById("collect-passage");
const marked = button.dataset.body;

// The original page or table, where there is one, stands at the top.
if (!document.getElementById("original")) text.querySelector("mark")?.scrollIntoView({ block: "center" });

/** The server counts code points, and the browser UTF-16 units. */
function positionOf(paragraph, node, offset) {
  const upTo = new Range();
  upTo.selectNodeContents(paragraph);
  const side = upTo.comparePoint(node, offset);
  if (side < 0) upTo.collapse(true);
  if (side === 0) upTo.setEnd(node, offset);
  return Number(paragraph.dataset.start) + [...upTo.toString()].length;
}

function selected() {
  const selection = getSelection();
  if (!selection.toString().trim() || !text.contains(selection.anchorNode)) return null;
  const range = selection.getRangeAt(0);
  const touched = [...text.querySelectorAll("[data-start]")].filter((each) => range.intersectsNode(each));
  if (!touched.length) return null;
  const start = positionOf(touched[0], range.startContainer, range.startOffset);
  const end = positionOf(touched.at(-1), range.endContainer, range.endOffset);
  return JSON.stringify({ source_id: text.dataset.source, start, end });
}

document.addEventListener("selectionchange", () => {
  const body = selected() ?? marked;
  button.hidden = !body;
  if (body) button.dataset.body = body;
});
button.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the selection
