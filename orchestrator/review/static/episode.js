import "./live.js";
import "./selection.js";
