/** Light or dark. A plain script in the head, so that the choice applies before the first paint. */

{
  const { dataset } = document.documentElement;
  const chosen = localStorage.getItem("theme");
  if (chosen) dataset.theme = chosen;

  document.addEventListener("click", (event) => {
    if (event.target !== document.getElementById("theme")) return;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const next = (dataset.theme ?? system) === "dark" ? "light" : "dark";
    // Choosing what the system has is choosing to follow the system again.
    if (next === system) {
      delete dataset.theme;
      localStorage.removeItem("theme");
    } else {
      dataset.theme = next;
      localStorage.setItem("theme", next);
    }
  });
}
