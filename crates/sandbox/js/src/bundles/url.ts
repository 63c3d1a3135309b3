import { bundle } from "../link";
import { URLSearchParams } from "../web/search-params";
import { URL } from "../web/url";

export default bundle(() => ({ URL, URLSearchParams }));
