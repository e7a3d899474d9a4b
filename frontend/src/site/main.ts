import "./site.css";
import { startAutoRefresh } from "./auto-refresh";
import { initPlayButtons } from "./play-buttons";
import { initUploadForm } from "./upload";

initPlayButtons();
startAutoRefresh();
document.querySelectorAll<HTMLFormElement>("form[data-upload]").forEach(initUploadForm);
