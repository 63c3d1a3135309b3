import { bundle } from "../link";
import { TextDecoder, TextEncoder } from "../web/text";

export default bundle(() => ({ TextEncoder, TextDecoder }));
