"use strict";
// Keeps the reader's place when the condition is switched, and keeps both in the address: #section/condition.
const bar = document.querySelector(".bar");
const conditions = [...document.querySelectorAll(".switch input")];
let shown = conditions.find((condition) => condition.checked);

const visibleSections = () => [...document.querySelectorAll("section")].filter((one) => one.offsetHeight > 0);
const visibleFolds = (section) => [...section.querySelectorAll("details.fold")].filter((one) => one.offsetHeight > 0);
const titleOf = (fold) => fold.querySelector("summary").textContent;

// Returns the first section that reaches below the bar, with its distance from the top of the window.
function readersPlace() {
  const edge = bar.getBoundingClientRect().bottom;
  const section = visibleSections().find((one) => one.getBoundingClientRect().bottom > edge + 1);
  return section && { section, top: section.getBoundingClientRect().top, edge };
}

// Puts a section back where it was. If it is now absent, or too short to be seen there, what follows comes up.
function returnTo({ section, top, edge }) {
  const follows = (one) => one === section || section.compareDocumentPosition(one) & Node.DOCUMENT_POSITION_FOLLOWING;
  const target = visibleSections().find(follows);
  if (target) {
    const box = target.getBoundingClientRect();
    const lowestStart = Math.min(edge, edge + window.innerHeight / 3 - box.height);
    const isHidden = top + box.height <= edge + 1;
    window.scrollBy(0, box.top - (target !== section ? edge : isHidden ? lowestStart : top));
  }
}

function remember(sectionId) {
  if (shown) history.replaceState(null, "", `#${sectionId}/${shown.dataset.slug}`);
}

function switchTo(chosen) {
  // The page has changed already, so the old condition is put back for as long as it takes to measure.
  const scrolled = window.scrollY;
  shown.checked = true;
  window.scrollTo(0, scrolled);
  const place = readersPlace();
  const folds = new Map(place ? visibleFolds(place.section).map((fold) => [titleOf(fold), fold.open]) : []);
  chosen.checked = true;
  shown = chosen;
  document.dispatchEvent(new Event("conditionchange"));
  if (place) {
    for (const fold of visibleFolds(place.section)) fold.open = folds.get(titleOf(fold)) ?? fold.open;
    returnTo(place);
  }
  remember(place && window.scrollY > 0 ? place.section.id : "");
}

// Shows the condition that the address names, and returns the section that it names.
function followAddress() {
  const [sectionId, slug] = location.hash.slice(1).split("/");
  const named = conditions.find((condition) => condition.dataset.slug === slug);
  if (named && named !== shown) {
    named.checked = true;
    shown = named;
    document.dispatchEvent(new Event("conditionchange"));
  }
  if (location.hash) remember(sectionId);
  return document.getElementById(sectionId);
}

const linked = followAddress();
if (shown) shown.closest(".switch").scrollLeft = shown.parentElement.offsetLeft - bar.offsetWidth / 2;
// After a reload or a step back, the browser knows the place better than the address does.
if (performance.getEntriesByType("navigation")[0]?.type === "navigate") linked?.scrollIntoView();
window.addEventListener("hashchange", () => followAddress()?.scrollIntoView());
for (const condition of conditions) condition.addEventListener("change", () => switchTo(condition));
const contents = document.querySelector(".contents");
contents.addEventListener("click", (event) => {
  if (event.target.closest("a")) contents.open = false;
});
