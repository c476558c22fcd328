let rec run (n : int) : int = if n < 2 then n else run (n - 1) + run (n - 2)

let () = print_int (run (int_of_string Sys.argv.(1)))
