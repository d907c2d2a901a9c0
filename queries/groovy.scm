; The kinds that Groovy has beyond those in java.scm, which applies to it too.

(shebang) @comment
(trait_declaration) @trait
(closure) @closure
(interpolation) @interpolation
(list_literal) @list
(map_literal) @map
(map_entry) @entry
(spread_expression) @spread
(destructuring_declarator) @destructuring
(destructured_variable) @variable
