/** The take's title, singer, style and date. Each is saved as soon as it is changed. */

import { json, url } from "studio/api.js";
import { find, reporting, toast } from "studio/frame.js";

/** @import {Take} from "studio/api.js" */

/** A moment as the local time that a date field holds. @param {string} instant */
function localTime(instant) {
  const date = new Date(instant);
  return new Date(date.getTime() - 60_000 * date.getTimezoneOffset()).toISOString().slice(0, 16);
}

/** @param {Take} first @param {() => void} onCoachingChange */
export function editDetails(first, onCoachingChange) {
  const title = find("input", "title");
  const singer = find("select", "singer");
  const style = find("select", "style");
  const date = find("input", "date");
  let take = first;

  const views = {
    title() {
      title.value = take.title;
      document.title = `${take.title} · squillo`;
    },
    singer_id() {
      singer.value = take.singer_id;
      const usual = singer.selectedOptions[0]?.dataset.style;
      style.options[0].textContent = usual ? `The singer's (${usual})` : "Not set";
    },
    style() {
      style.value = take.style ?? "";
    },
    recorded_at() {
      date.value = localTime(take.recorded_at);
    },
  };

  const save = reporting(
    /** @param {keyof typeof views} field @param {string | null} value */
    async (field, value) => {
      try {
        take = await json(url(`recordings/${take.id}`), "PATCH", { [field]: value });
      } finally {
        views[field]();
      }
      toast("Saved");
      if (field === "singer_id" || field === "style") onCoachingChange();
    },
  );

  title.addEventListener("change", () =>
    title.value.trim() ? save("title", title.value) : views.title(),
  );
  title.addEventListener("keydown", (event) => event.key === "Escape" && views.title());
  singer.addEventListener("change", () => save("singer_id", singer.value));
  style.addEventListener("change", () => save("style", style.value || null));
  // A date changes with each digit typed, so it is saved when the typing pauses or ends.
  let typing = 0;
  const saveDate = () => {
    clearTimeout(typing);
    if (date.validity.valid && date.value !== localTime(take.recorded_at)) {
      save("recorded_at", new Date(date.value).toISOString());
    }
  };
  date.addEventListener("change", () => {
    clearTimeout(typing);
    typing = setTimeout(saveDate, 1200);
  });
  date.addEventListener("blur", () => (date.validity.valid ? saveDate() : views.recorded_at()));

  views.singer_id();
  views.recorded_at();
}
