import { Buffer } from "../buffer/buffer";
import { bundle } from "../link";

export default bundle(() => ({ Buffer }));
