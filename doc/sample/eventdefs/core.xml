<?xml version="1.0"?>
<facility name="core">
  <event name="facility_load">
    <field name="name"><string/></field>
    <field name="checksum"><uint_fixed size="4"/></field>
    <field name="id"><uint_fixed size="4"/></field>
    <field name="int_size"><uint_fixed size="4"/></field>
    <field name="long_size"><uint_fixed size="4"/></field>
    <field name="pointer_size"><uint_fixed size="4"/></field>
    <field name="size_t_size"><uint_fixed size="4"/></field>
    <field name="has_alignment"><uint_fixed size="4"/></field>
  </event>
  <event name="facility_unload">
    <field name="id"><uint_fixed size="4"/></field>
  </event>
  <event name="time_heartbeat"></event>
  <event name="time_heartbeat_full">
    <field name="tsc"><uint_fixed size="8"/></field>
  </event>
  <event name="state_dump_facility_load">
    <field name="name"><string/></field>
    <field name="checksum"><uint_fixed size="4"/></field>
    <field name="id"><uint_fixed size="4"/></field>
    <field name="int_size"><uint_fixed size="4"/></field>
    <field name="long_size"><uint_fixed size="4"/></field>
    <field name="pointer_size"><uint_fixed size="4"/></field>
    <field name="size_t_size"><uint_fixed size="4"/></field>
    <field name="has_alignment"><uint_fixed size="4"/></field>
  </event>
</facility>
