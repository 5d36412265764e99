"use strict";
const cited = document.getElementById("cited").content.children;
const entities = [...document.querySelectorAll("a.entity")];
const documents = [...document.querySelectorAll("details.document")];
const filter = document.getElementById("filter");

function quote(reference, label) {
  const [passage, ...marked] = reference.split(" ");
  const figure = cited[passage].cloneNode(true);
  const pieces = [...figure.querySelector("blockquote").children];
  for (const at of new Set(marked)) {
    const mark = document.createElement("mark");
    pieces[at].replaceWith(mark);
    mark.append(pieces[at]);
  }
  figure.className = label;
  figure.firstChild.prepend(label + ": ");
  return figure;
}

function openPassages(row) {
  if (row.children.length === 1) {
    for (const label of ["before", "after"].filter((label) => row.dataset[label])) {
      row.append(quote(row.dataset[label], label));
    }
  }
  for (const text of row.querySelectorAll("blockquote")) {
    const mark = [...text.querySelectorAll("mark")].pop();
    if (mark) {
      text.scrollTop = mark.offsetTop - Math.max(0, text.clientHeight - mark.offsetHeight) / 2;
    }
  }
  row.scrollIntoView({ block: "nearest" });
}

function applyFilter() {
  const words = filter.value.normalize().toLowerCase().split(/\s+/);
  for (const each of documents) {
    const name = each.querySelector(".name").textContent.normalize().toLowerCase();
    each.hidden = !words.every((word) => name.includes(word));
  }
  const found = documents.filter((each) => !each.hidden);
  document.getElementById("found").textContent = filter.value ? found.length + " found" : "";
  if (found.length === 1) {
    found[0].open = true;
  }
}

function choose(entity) {
  const id = entity?.getAttribute("href").slice(1);
  for (const each of entities) {
    each.setAttribute("aria-current", each === entity);
  }
  for (const article of document.querySelectorAll("#facts article")) {
    article.hidden = article.dataset.entity !== (id ?? "");
  }
  for (const link of document.querySelectorAll("[data-ends]")) {
    link.classList.toggle("faint", Boolean(id) && !link.dataset.ends.split(" ").includes(id));
  }
  if (entity) {
    const article = document.querySelector("#facts article:not([hidden])");
    const canvas = document.querySelector(".canvas");
    const box = entity.getBoundingClientRect();
    canvas.scrollLeft += box.left + box.width / 2 - canvas.getBoundingClientRect().left - canvas.clientWidth / 2;
    article.parentNode.scrollTop = 0;
    article.focus({ preventScroll: true });
    article.parentNode.scrollIntoView({ block: "nearest" });
  }
}

function unchoose() {
  const chosen = document.querySelector('a.entity[aria-current="true"]');
  if (chosen) {
    history.pushState(null, "", location.href.split("#")[0]);
    choose();
    chosen.focus({ preventScroll: true });
  }
}

function followAddress() {
  choose(entities.find((each) => each.getAttribute("href") === location.hash));
  const target = documents.find((each) => "#" + each.id === location.hash);
  if (target) {
    filter.value = "";
    applyFilter();
    target.open = true;
    target.scrollIntoView();
  }
}

document.addEventListener("toggle", (event) => event.target.open && event.target.matches("[data-after]") && openPassages(event.target), true);
document.addEventListener("keydown", (event) => event.key === "Escape" && unchoose());
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (event.target.closest(".close") || (event.target.closest("#drawing") && link?.getAttribute("aria-current") !== "false")) {
    event.preventDefault();
    unchoose();
  } else if (link?.getAttribute("href") === location.hash) {
    followAddress();
  }
});
filter?.addEventListener("input", applyFilter);
addEventListener("hashchange", followAddress);
history.scrollRestoration = location.hash ? "manual" : "auto";
followAddress();
