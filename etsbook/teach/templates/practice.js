// Checks each answer as it is typed. Only a practice page has this script, and the answers that it needs.
const inputs = [...document.querySelectorAll("input[data-answer]")];

function isRight(input) {
  const typed = Number(input.value.replace(",", ".").replace("−", "-").replace("%", ""));
  return input.value.trim() !== "" && Math.abs(typed - input.dataset.answer) <= input.dataset.tolerance;
}

document.addEventListener("input", ({ target }) => {
  const sign = target.nextElementSibling;
  sign.value = target.value.trim() === "" ? "" : isRight(target) ? "✓" : "✗";
  sign.className = isRight(target) ? "good" : "alert";
  document.getElementById("score").value = `${inputs.filter(isRight).length} of ${inputs.length} are right.`;
});
