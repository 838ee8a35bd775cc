// The drop zone of pieces.html. Files go one at a time, so that each has its progress and fails alone.
import { Problem, t, upload } from "../frame/api.js";
import { element } from "../frame/show.js";

/** Folders are opened, and their files named by their paths. Hidden files are left out. */
async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [[await new Promise((...ends) => entry.file(...ends)), entry.fullPath.slice(1)]];
  const reader = entry.createReader();
  const found = [];
  for (let part; (part = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    for (const each of part) found.push(...(await filesIn(each)));
  }
  return found;
}

async function dropped({ items }) {
  // The browser takes the items back at the first await.
  const held = [...items].filter((item) => item.kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  return (await Promise.all(held.map(([entry, file]) => (entry ? filesIn(entry) : [[file, file.name]])))).flat();
}

/** Calls `take` with the [file, name] pairs that are dropped anywhere on the page, lighting up `target`. */
export function whenDropped(target, take) {
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, async (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      target.classList.toggle("over", type === "dragover");
      if (type === "drop") take(await dropped(event.dataTransfer));
    });
  }
}

/** `libraryFor(names)` gives the id to upload to; `onBusy` hears of each start and end. */
export function uploader({ libraryFor, onBusy }) {
  const zone = document.getElementById("upload");
  const [input, bar, state, faults] = ["input", "progress", ".upload-state", ".upload-faults"].map((part) => zone.querySelector(part));
  let queue = [];

  async function sendOne([file, name], at) {
    const show = (share) => {
      bar.value = (at + share * 0.8) / queue.length;
      state.textContent = t(share < 1 ? "libraries.sending" : "libraries.reading", { name, number: at + 1, total: queue.length });
    };
    show(0);
    const body = new FormData();
    body.append("file", file, name);
    try {
      const library = await libraryFor(queue.map((each) => each[1]));
      return !(await upload(`/libraries/${library}/documents`, body, show)).items[0].error;
    } catch (problem) {
      if (!(problem instanceof Problem)) throw problem;
      faults.append(element("li", { class: "notice bad" }, element("strong", {}, name), ` ${problem.message} ${problem.detail}`));
      return false;
    }
  }

  async function take(files) {
    const alreadyBusy = queue.length;
    queue.push(...files);
    if (alreadyBusy || !queue.length) return;
    faults.replaceChildren();
    bar.hidden = false;
    onBusy(true);
    let read = 0;
    for (const [at, each] of queue.entries()) read += await sendOne(each, at);
    const failed = queue.length - read;
    queue = [];
    bar.hidden = true;
    state.textContent = t(failed ? "libraries.uploaded_some" : "libraries.uploaded", { count: read, failed });
    onBusy(false);
  }

  input.addEventListener("change", () => {
    take([...input.files].map((file) => [file, file.name]));
    input.value = "";
  });
  whenDropped(zone.querySelector(".drop"), take);
  addEventListener("beforeunload", (event) => queue.length && event.preventDefault());
}
