/// <reference path="../../types/script.d.ts" />

test("reports the city that was asked for", () => {
  expect(res.isError).to.equal(false);
  expect(res.body.data).to.deep.equal({ city: "Oslo", celsius: 4, sky: "rain" });
});

test("stays small enough for a model's context", () => {
  expect(res.getSize().total).to.be.below(2000);
});
