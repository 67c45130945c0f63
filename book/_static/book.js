"use strict";

// Unfold whatever holds the target of the address, so that a link into a solution shows it.
function revealTarget() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (!target) return;
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
  target.scrollIntoView({ behavior: "instant" });
}

addEventListener("hashchange", revealTarget);
// Typesetting moves everything below the first formula, so look for the target after it.
addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  revealTarget();
});

// Search results quote the text around a match. Keep raw TeX out of the quotation.
addEventListener("DOMContentLoaded", () => {
  if (typeof Search === "undefined") return;
  const htmlToText = Search.htmlToText;
  Search.htmlToText = (html, anchor) =>
    htmlToText(html.replace(/\\\(.*?\\\)|\\\[.*?\\\]/gs, "…"), anchor);
});
