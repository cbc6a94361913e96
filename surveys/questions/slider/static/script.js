// Only the number box is submitted, so a slider that nobody touched stores nothing.
function addSlider(question) {
  const box = question.querySelector("input");
  const slider = Object.assign(document.createElement("input"), { type: "range", min: box.min, max: box.max, step: box.step });
  slider.setAttribute("aria-labelledby", box.getAttribute("aria-labelledby"));
  const followBox = () => {
    slider.classList.toggle("untouched", box.value === "");
    slider.value = box.value;
  };
  const choose = () => {
    box.value = slider.value;
    followBox();
  };
  // Picking the midpoint moves nothing, so it fires no input event.
  for (const type of ["input", "click", "pointerup"]) slider.addEventListener(type, choose);
  slider.addEventListener("keydown", (event) => {
    if (event.key !== " " && event.key !== "Enter") return;
    event.preventDefault();
    choose();
  });
  box.addEventListener("input", followBox);
  followBox();
  question.querySelector(".track").prepend(slider);
}

document.querySelectorAll(".question.slider").forEach(addSlider);
