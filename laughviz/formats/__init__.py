"""Files in and out, and the public corpora.

Reading goes through these steps, which `load` strings together:

1. `gathering` lists the files in paths, folders, zips and uploads;
2. `readers` turns each into `rows`: a tool's own reader, `tables`, `flatten` or `native`;
3. `planning` completes the user's `plan` from names, and asks where two readings are possible;
4. `marks` applies the plan to the rows, and `assemble` makes the Corpus of them.

`writers` is the way out.
"""
