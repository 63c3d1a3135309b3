export { search } from "a-dependency-that-was-never-declared";
