export const MOUSE_VERSION = "0.1.0";
