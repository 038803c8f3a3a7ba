/** A take's page: its details, its progress, and then its timeline and lesson. */

import { json, NotReady, page, request, url } from "studio/api.js";
import { find, messageOf, reporting, toast } from "studio/frame.js";
import { Desk } from "studio/take/desk.js";
import { editDetails } from "studio/take/details.js";
import { analysed, showWaiting } from "studio/take/progress.js";

/** @import {Take} from "studio/api.js" */

/** @type {Take} As it was when the page was sent. */
const served = JSON.parse(find("div", "take").dataset.take ?? "");
const path = `recordings/${served.id}`;
/** @type {Desk | undefined} */
let desk;

find("button", "again").addEventListener(
  "click",
  reporting(async () => {
    await request(url(`${path}/analysis`), "POST");
    location.reload();
  }),
);

const downloads = find("div", "downloads");
downloads.addEventListener("click", () => downloads.hidePopover());
find("a", "report").addEventListener("click", () => toast("Preparing the report…"));

const confirmation = find("dialog", "confirm");
find("button", "delete").addEventListener("click", () => {
  confirmation.returnValue = "";
  confirmation.showModal();
});
confirmation.addEventListener(
  "close",
  reporting(async () => {
    if (confirmation.returnValue !== "delete") return;
    // Windows can't delete a file that is still being sent to the player.
    desk?.timeline.player.release();
    await request(url(path), "DELETE");
    location.replace("/");
  }),
);

/** @param {Take} first @returns {Promise<void>} */
async function open(first) {
  const take = await analysed(first);
  if (take.status === "failed") {
    showWaiting("This take couldn't be analysed", take.problem ?? "", false);
    return;
  }
  showWaiting("Opening your take…", "");
  try {
    const [analysis, lesson] = await Promise.all([
      json(url(`${path}/analysis`)),
      page(url(`${path}/lesson.html`)),
    ]);
    find("section", "waiting").hidden = true;
    downloads.classList.add("analysed");
    desk = new Desk(path, analysis, lesson);
  } catch (error) {
    if (!(error instanceof NotReady)) throw error;
    return open({ ...take, status: "waiting" });
  }
}

try {
  editDetails(served, () => desk?.teach());
  await open(served);
} catch (error) {
  showWaiting("This take can't be shown", messageOf(error), false);
}
