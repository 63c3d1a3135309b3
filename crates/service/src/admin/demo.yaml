connectors:
  convert:
    read_only: true
    description: Converts a length between units. Its fixtures pass.
    parameters:
      type: object
      required: [value, from, to]
      properties:
        value: { type: number, description: The length to convert }
        from: { type: string, enum: [m, km, ft, mi] }
        to: { type: string, enum: [m, km, ft, mi] }
        digits: { type: integer, description: Digits after the point, default: 2 }
    code: |
      const METRES = { m: 1, km: 1000, ft: 0.3048, mi: 1609.344 };

      async function execute({ value, from, to, digits = 2 }) {
        console.log("Converting", value, from, "to", to);
        return { value: Number(((value * METRES[from]) / METRES[to]).toFixed(digits)), unit: to };
      }
    fixtures:
      calls:
        - tool: convert
          label: A marathon in miles
          args: { value: 42.195, from: km, to: mi }
          test: |
            test("it is 26.22 miles", () => {
              expect(res.body).to.deep.equal({ value: 26.22, unit: "mi" });
            });

  order-status:
    read_only: true
    description: Answers without an error, but about the wrong order.
    parameters:
      type: object
      required: [order]
      properties:
        order: { type: string, description: An order number such as AB-77 }
    code: |
      const ORDERS = [
        { order: "AB-76", status: "packing" },
        { order: "AB-77", status: "shipped" },
      ];

      async function execute({ order }) {
        // The fault: this compares only the letters.
        return ORDERS.find((known) => known.order.slice(0, 2) === order.slice(0, 2));
      }
    fixtures:
      calls:
        - tool: order-status
          label: AB-77 has shipped
          args: { order: AB-77 }
          expect: { equals: { order: AB-77, status: shipped } }

  invoices:
    read_only: true
    description: Throws an error that no rule recognises. Give it a category under Health.
    code: |
      async function execute() {
        throw new Error("Ledger 2041 is sealed for the quarter");
      }
    fixtures:
      calls:
        - { tool: invoices, expect: { min_items: 1 } }

  greeting:
    read_only: true
    description: Needs the secret GREETING_KEY. Set it under Settings, and run it again.
    secrets: { key: "${GREETING_KEY}" }
    code: |
      async function execute(params, config) {
        return `Hello, holder of a key of ${config.key.length} characters`;
      }
    fixtures:
      calls:
        - { tool: greeting, expect: { contains: Hello } }

  clock:
    read_only: true
    description: Loads, but has no fixture to prove that it is right. Call it, and save the call.
    code: |
      async function execute() {
        return { now: new Date().toISOString() };
      }
