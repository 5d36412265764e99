"use strict";
const entities = [...document.querySelectorAll("a.entity")];
const passagesOf = (entity) => document.querySelector(entity.getAttribute("href"));
let chosen = null;

function choose(entity) {
  chosen = entity;
  for (const each of entities) {
    each.setAttribute("aria-current", each === entity);
    passagesOf(each).classList.toggle("chosen", each === entity);
  }
  for (const link of document.querySelectorAll("[data-ends]")) {
    link.classList.toggle("faint", entity !== null && !link.dataset.ends.split(" ").includes(passagesOf(entity).id));
  }
}

for (const entity of entities) {
  entity.addEventListener("click", (event) => {
    event.preventDefault();
    choose(entity);
    const passages = passagesOf(entity);
    passages.parentNode.scrollTop = 0;
    for (const mark of passages.querySelectorAll("mark")) {
      mark.parentNode.scrollTop = mark.offsetTop - mark.parentNode.clientHeight / 2;
    }
    passages.focus({ preventScroll: true });
    passages.parentNode.scrollIntoView({ block: "nearest" });
  });
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && chosen !== null) {
    chosen.focus();
    choose(null);
  }
});
