import { bundle } from "../link";
import { structuredClone } from "../web/structured-clone";

export default bundle(() => ({ structuredClone }));
