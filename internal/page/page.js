"use strict";
const entities = [...document.querySelectorAll("a.entity")];
const passagesOf = (entity) => document.querySelector(entity.getAttribute("href"));

function show(entity) {
  for (const each of entities) {
    each.setAttribute("aria-current", each === entity);
    passagesOf(each).classList.toggle("chosen", each === entity);
  }
  const passages = passagesOf(entity);
  passages.parentNode.scrollTop = 0;
  for (const mark of passages.querySelectorAll("mark")) {
    mark.parentNode.scrollTop = mark.offsetTop - mark.parentNode.clientHeight / 2;
  }
}

function fadeLinks(fades) {
  for (const link of document.querySelectorAll("[data-ends]")) {
    link.classList.toggle("faint", fades(link.dataset.ends.split(" ")));
  }
}

for (const entity of entities) {
  entity.addEventListener("click", (event) => {
    event.preventDefault();
    const passages = passagesOf(entity);
    show(entity);
    fadeLinks((ends) => !ends.includes(passages.id));
    passages.focus({ preventScroll: true });
    passages.parentNode.scrollIntoView({ block: "nearest" });
  });
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && event.target.closest(".explorer")) {
    fadeLinks(() => false);
    document.querySelector('a.entity[aria-current="true"]').focus();
  }
});

if (entities.length > 0) {
  show(entities[0]);
  const canvas = document.querySelector(".canvas");
  const first = entities[0].getBoundingClientRect();
  canvas.scrollLeft = first.left + first.width / 2 - canvas.clientWidth / 2;
}
