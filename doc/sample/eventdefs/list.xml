<?xml version="1.0"?>
<facility name="list">
  <event name="process_state">
    <field name="pid"><int/></field>
    <field name="parent_pid"><int/></field>
    <field name="name"><string/></field>
    <field name="type"><enum>
      <label name="USER_THREAD"/>
      <label name="KERNEL_THREAD"/></enum></field>
    <field name="mode"><enum>
      <label name="USER_MODE"/>
      <label name="SYSCALL"/>
      <label name="TRAP"/>
      <label name="IRQ"/>
      <label name="SOFTIRQ"/>
      <label name="MODE_UNKNOWN"/></enum></field>
    <field name="submode"><enum>
      <label name="NONE"/>
      <label name="UNKNOWN"/></enum></field>
    <field name="status"><enum>
      <label name="UNNAMED"/>
      <label name="WAIT_FORK"/>
      <label name="WAIT_CPU"/>
      <label name="EXIT"/>
      <label name="ZOMBIE"/>
      <label name="WAIT"/>
      <label name="RUN"/>
      <label name="DEAD"/></enum></field>
    <field name="tgid"><int/></field>
  </event>
  <event name="interrupt">
    <field name="name"><string/></field>
    <field name="action"><string/></field>
    <field name="num"><uint/></field>
  </event>
  <event name="statedump_end"></event>
</facility>
