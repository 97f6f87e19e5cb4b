# Parses .github/stacks.txt, which is given as $text. The positional arguments are the stack files that exist.

# deploy.yml has one job for each line.
5 as $most_lines
| [$ARGS.positional[] | ltrimstr("Pulumi.") | rtrimstr(".yaml")] as $present
| [
    $text | ltrimstr("\ufeff") | split("\n")[] | sub("#.*"; "")
    | test("^\\s*approve:") as $approve
    | [sub("^\\s*approve:"; "") | scan("\\S+") | { stack: ., approve: $approve }]
    | select(. != [])
  ] as $lines
| [$lines[][].stack] as $listed
| {
    lines: [$lines[] | map(select(.stack | IN($present[]))) | select(. != [])],
    notices: [
      (($listed - $present)[] | "There is no Pulumi.\(.).yaml, so there is nothing to do for \(.)."),
      (($present - $listed)[] | "\(.) is not in .github/stacks.txt, so the workflows leave it alone.")
    ],
    errors: [
      ($listed[] | select(test("^[A-Za-z0-9_.-]+$") | not)
        | "\(tojson) is not a stack's name. Separate names with spaces, and put approve: only at the start of a line."),
      ($listed[] | select(ascii_downcase == "approve")
        | "\(tojson) cannot be a stack's name. To ask for an approval, start the line with approve: and its colon."),
      ($listed | group_by(.)[] | select(length > 1) | "\(.[0]) is listed more than once. Keep one."),
      ($listed[] | select(. + "-preview" | IN($listed[]))
        | "\(.)-preview would be deployed from the environment in which \(.) is previewed. Rename that stack."),
      ($lines | select(length > $most_lines)
        | "There are \(length) lines, and at most \($most_lines) can be deployed in turn. Put several stacks on one line.")
    ]
  }
