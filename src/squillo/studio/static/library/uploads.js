/** Files that are chosen or dropped, sent one at a time, each with its progress or its problem. */

import { el, iconButton } from "squillo/dom.js";
import { upload, url } from "studio/api.js";
import { find, messageOf, unsaved } from "studio/frame.js";

/** @import {Take} from "studio/api.js" */

let queue = Promise.resolve();

/**
 * Post a file after those before it.
 * @param {string} address
 * @param {File} file
 * @param {Record<string, string>} [fields]
 * @param {string} [refusal] Why it isn't worth sending.
 * @returns {Promise<any>} The answer, or undefined if it failed.
 */
export function send(address, file, fields = {}, refusal = undefined) {
  const bar = el("progress", { value: 0, "aria-label": `Adding ${file.name}` });
  const row = el("li", { class: "card" }, el("span", {}, file.name), bar);
  find("ul", "uploads").append(row);
  unsaved.add(row);
  const sent = queue.then(async () => {
    try {
      if (refusal) throw new Error(refusal);
      // A dropped folder looks like a file until it is read.
      await file
        .slice(0, 1)
        .arrayBuffer()
        .catch(() => {
          throw new Error(
            `${file.name} can't be read. If it is a folder, drop the files inside it.`,
          );
        });
      const answer = await upload(address, { ...fields, file }, (share) => {
        if (share < 1) bar.value = share;
        else bar.removeAttribute("value");
      });
      row.remove();
      return answer;
    } catch (error) {
      const message = messageOf(error);
      const text = message.includes(file.name) ? message : `${file.name}: ${message}`;
      const dismiss = iconButton("close", "Dismiss", () => row.remove());
      row.replaceChildren(el("span", { class: "problem", "data-icon": "alert" }, text), dismiss);
    } finally {
      unsaved.delete(row);
    }
  });
  queue = sent;
  return sent;
}

/**
 * Accept recordings from the file chooser and from a drop anywhere on the page.
 * @param {() => string} singerId
 * @param {(take: Take, alone: boolean) => void} onAdded
 */
export function acceptFiles(singerId, onAdded) {
  const chooser = find("input", "files");
  const zone = find("div", "dropzone");

  /** @param {File[]} files */
  function add(files) {
    for (const file of files) {
      const modified_at = new Date(file.lastModified).toISOString();
      const tooLarge = file.size > Number(chooser.dataset.limit);
      const refusal = tooLarge ? `${file.name} ${chooser.dataset.tooLarge}` : undefined;
      send(url("recordings"), file, { singer_id: singerId(), modified_at }, refusal).then(
        (take) => take && onAdded(take, files.length === 1),
      );
    }
  }

  find("button", "choose").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", () => {
    add([...(chooser.files ?? [])]);
    chooser.value = "";
  });
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("ready");
  });
  addEventListener("dragleave", () => zone.classList.remove("ready"));
  addEventListener("drop", (event) => {
    zone.classList.remove("ready");
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    add([...event.dataTransfer.files]);
  });
}
