import { fetch } from "../fetch/fetch";
import { Headers } from "../fetch/headers";
import { Request } from "../fetch/request";
import { Response } from "../fetch/response";
import { bundle } from "../link";

export default bundle(() => ({ fetch, Headers, Request, Response }));
