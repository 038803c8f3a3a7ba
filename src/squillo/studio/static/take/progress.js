/** Waiting for a take's analysis, with its progress on the page. */

import { json, Unreachable, url } from "studio/api.js";
import { find } from "studio/frame.js";

/** @import {Take} from "studio/api.js" */

const CARRIES_ON = "You can leave this page. The analysis carries on.";

/** @param {string} title @param {string} detail @param {number | null | false} [share] False for no bar. */
export function showWaiting(title, detail, share) {
  const [heading, bar] = [find("h2", "waiting-title"), find("progress", "progress")];
  if (heading.textContent !== title) heading.textContent = title;
  find("p", "waiting-detail").textContent = detail;
  bar.hidden = share === false;
  if (share) bar.value = share;
  else bar.removeAttribute("value");
  find("section", "waiting").hidden = false;
}

/**
 * Resolve once the take is ready or has failed. A studio that is restarted meanwhile is waited for.
 * @param {Take} first
 */
export async function analysed(first) {
  let take = first;
  // Quickly at first, when a short take is about to finish.
  for (let wait_ms = 40; ; wait_ms = Math.min(1.1 * wait_ms, 500)) {
    if (take.status === "ready" || take.status === "failed") return take;
    const queued = take.problem ? "The analysis is held up" : "Waiting for its turn…";
    try {
      await new Promise((resolve) => setTimeout(resolve, wait_ms));
      take = await json(url(`recordings/${take.id}`));
      const title = take.status === "waiting" ? queued : "Listening to your take…";
      showWaiting(title, take.problem ?? CARRIES_ON, take.progress);
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      showWaiting("Your take is safe", error.message);
    }
  }
}
