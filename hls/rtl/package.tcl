# Packages the kernel for Vitis. hls/build-xclbin runs it in the folder that is to hold rows16.xo.
#
#     vivado -mode batch -source package.tcl -tclargs VECTORS

lassign $argv vectors
set kernel svm_rows16_v2
# In the order of hls/design.h. A buffer has the port through which the kernel reaches it.
set buffers {matrix m_axi_gmem0 held m_axi_gmem1 streamed m_axi_gmem1 results m_axi_gmem1}
set scalars {words held_count streamed_count mode}

# A kernel has no parameters that Vitis could set, so a copy gets the size as its default.
file delete -force rows16
file mkdir rows16/source
foreach path [glob -directory [file dirname [file normalize [info script]]] *.sv] {
    set in [open $path]
    set out [open rows16/source/[file tail $path] w]
    puts -nonewline $out [regsub {(parameter integer VECTORS +=) \d+} [read $in] "\\1 $vectors"]
    close $in
    close $out
}

create_project rows16 rows16/project
add_files [glob rows16/source/*.sv]
set_property top $kernel [current_fileset]
update_compile_order -fileset sources_1
ipx::package_project -root_dir rows16/ip -vendor svmpool -library kernels -taxonomy /KernelIP \
    -import_files -set_current true
set core [ipx::current_core]

foreach parameter [ipx::get_user_parameters -of_objects $core] {
    ipx::remove_user_parameter [get_property NAME $parameter] $core
}
foreach port {s_axi_control m_axi_gmem0 m_axi_gmem1} {
    ipx::associate_bus_interfaces -busif $port -clock ap_clk $core
}
# Each row is a burst of its own, so the interconnect must let many be under way.
foreach {name value} {NUM_READ_OUTSTANDING 32 MAX_BURST_LENGTH 64} {
    set port [ipx::get_bus_interfaces m_axi_gmem0 -of_objects $core]
    set_property value $value [ipx::add_bus_parameter -quiet $name $port]
}

set registers [ipx::add_address_block -quiet reg0 [ipx::add_memory_map -quiet s_axi_control $core]]
set_property slave_memory_map_ref s_axi_control \
    [ipx::get_bus_interfaces s_axi_control -of_objects $core]

proc add_register {name offset bits} {
    set register [ipx::add_register $name $::registers]
    set_property address_offset $offset $register
    set_property size $bits $register
    return $register
}

set offset 0
foreach name {CTRL GIER IP_IER IP_ISR} {
    add_register $name $offset 32
    incr offset 4
}
foreach {name port} $buffers {
    set register [add_register $name $offset 64]
    set_property value $port [ipx::add_register_parameter ASSOCIATED_BUSIF $register]
    incr offset 12
}
foreach name $scalars {
    add_register $name $offset 32
    incr offset 8
}

set_property sdx_kernel true $core
set_property sdx_kernel_type rtl $core
set_property supported_families {} $core
set_property auto_family_support_level level_2 $core
ipx::create_xgui_files $core
ipx::update_checksums $core
ipx::check_integrity -kernel $core
ipx::save_core $core
close_project

package_xo -force -xo_path rows16.xo -kernel_name $kernel -ctrl_protocol ap_ctrl_hs \
    -ip_directory rows16/ip
