// Draws the whole page anew whenever the fragment changes.
import { rankingPage } from "./compare/ranking.js";
import { comparison, ranking } from "./data.js";
import { html, replaceContents } from "./dom.js";
import { showTip } from "./figure.js";
import { askedView, comparisonPage, profilePage } from "./pages.js";
import { choose, chosen, fragmentWith, link } from "./selection.js";

/** @param {import("./pages.js").Page} page */
function pageHeader({ title, tabs, view, controls }) {
  const name = chosen("function");
  const isDark =
    chosen("theme", matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light") ===
    "dark";
  document.documentElement.className = isDark ? "dark" : "";
  const picked =
    name &&
    link({ function: null }, [html("span", {}, name), "✕"], {
      class: "chip",
      title: name,
      "aria-label": `Drop the function ${name}`,
    });
  const theme = link({ theme: isDark ? "light" : "dark" }, isDark ? "Light" : "Dark", {
    class: "button",
    "data-focus": "theme",
  });
  const links = Object.entries(tabs).map(([key, label]) =>
    link({ view: key }, label, { "aria-current": key === view && "page" }),
  );
  return [
    html(
      "div",
      { class: "top" },
      html("span", { class: "brand" }, html("b", {}, "eaves"), html("span", {}, title)),
      controls,
      picked,
      theme,
    ),
    html("nav", { "aria-label": "Views" }, links),
  ];
}

let drawnView = "";
let drawnWidth = 0;

/** @param {string | null | undefined} key */
function restoreFocus(key) {
  const control = [...document.querySelectorAll("[data-focus]")].find(
    (each) => each.getAttribute("data-focus") === key,
  );
  /** @type {HTMLElement | undefined} */ (control)?.focus({ preventScroll: true });
}

function drawPage() {
  const [header, main] = document.querySelectorAll("body > header, body > main");
  const focus = document.activeElement?.getAttribute("data-focus");
  const position = scrollY;
  const page = ranking() ? rankingPage() : comparison() ? comparisonPage() : profilePage();
  showTip("");
  replaceContents(header, pageHeader(page));
  replaceContents(main, page.contents);
  restoreFocus(focus);
  scrollTo(0, page.view === drawnView ? position : 0);
  if (page.view !== drawnView) {
    header.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
    if (page.view === "source") main.querySelector(".target")?.scrollIntoView({ block: "center" });
  }
  [drawnView, drawnWidth] = [page.view, innerWidth];
}

if (!location.hash) history.replaceState(null, "", fragmentWith(askedView()));
addEventListener("hashchange", drawPage);
addEventListener("resize", () => innerWidth !== drawnWidth && drawPage());
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && chosen("function")) choose({ function: null });
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawPage);
drawPage();
