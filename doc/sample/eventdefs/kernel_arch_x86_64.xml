<?xml version="1.0"?>
<facility name="kernel_arch">
  <type name="type_1"><enum>
    <label name="read" value="0"/>
    <label name="write" value="1"/>
    <label name="open" value="2"/>
    <label name="close" value="3"/>
    <label name="stat" value="4"/>
    <label name="poll" value="7"/>
    <label name="mmap" value="9"/>
    <label name="nanosleep" value="35"/>
    <label name="clone" value="56"/>
    <label name="execve" value="59"/>
    <label name="fsync" value="74"/>
    <label name="futex" value="202"/>
    <label name="exit_group" value="231"/></enum></type>
  <event name="kthread_create">
    <field name="pid"><long/></field>
    <field name="function"><pointer/></field>
  </event>
  <event name="syscall_entry">
    <field name="syscall_id"><typeref name="type_1"/></field>
    <field name="address"><ulong format="%#x"/></field>
  </event>
  <event name="syscall_exit"></event>
  <event name="trap_entry">
    <field name="trap_id"><int/></field>
    <field name="address"><ulong format="%#x"/></field>
  </event>
  <event name="trap_exit"></event>
</facility>
