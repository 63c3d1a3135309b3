import { console } from "../console/console";
import { bundle } from "../link";

export default bundle(() => ({ console }));
