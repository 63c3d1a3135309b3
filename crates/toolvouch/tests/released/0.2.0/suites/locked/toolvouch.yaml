connectors:
  double:
    code: "const execute = ({ n }) => n * 2"
    description: Doubles a number
    parameters: { type: object, required: [n], properties: { n: { type: number } } }
