import "./live.js";
import "./stops.js";
