import "./selection.js";
