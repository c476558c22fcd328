type _ Effect.t += Emit : int -> unit Effect.t

let range (first : int) (last : int) : unit =
  for i = first to last do
    Effect.perform (Emit i)
  done

let run (n : int) : int =
  let sum = ref 0 in
  (match range 0 n with
  | () -> ()
  | effect Emit value, k ->
      sum := !sum + value;
      Effect.Deep.continue k ());
  !sum

let () = print_int (run (int_of_string Sys.argv.(1)))
