type _ Effect.t +=
  | Read : char Effect.t
  | Emit : int -> unit Effect.t
  | Stop : unit Effect.t

let rec parse (count : int) : unit =
  match Effect.perform Read with
  | '$' -> parse (count + 1)
  | '\n' ->
      Effect.perform (Emit count);
      parse 0
  | _ -> Effect.perform Stop

let feed (n : int) : unit =
  let line = ref 0 and left = ref 0 in
  match parse 0 with
  | () -> ()
  | effect Read, k ->
      if !line > n then Effect.perform Stop
      else if !left = 0 then (
        incr line;
        left := !line;
        Effect.Deep.continue k '\n')
      else (
        decr left;
        Effect.Deep.continue k '$')

let until_stop (n : int) : unit = match feed n with () -> () | effect Stop, _ -> ()

let run (n : int) : int =
  let sum = ref 0 in
  (match until_stop n with
  | () -> ()
  | effect Emit count, k ->
      sum := !sum + count;
      Effect.Deep.continue k ());
  !sum

let () = print_int (run (int_of_string Sys.argv.(1)))
