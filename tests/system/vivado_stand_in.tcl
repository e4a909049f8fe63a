# Stands in for `vivado -source SCRIPT -tclargs ...`. It runs the script's own Tcl, and prints each
# of Vivado's commands. It says nothing of what Vivado would do.

proc unknown {args} {
    puts $args
    return [lindex $args 1]
}

proc package_xo {args} {
    close [open [lindex $args [lsearch $args -xo_path]+1] w]
}

set script [lindex $argv [lsearch $argv -source]+1]
set argv [lrange $argv [lsearch $argv -tclargs]+1 end]
source $script
