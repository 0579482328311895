<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>

  <!-- Ratis narrates every step at INFO, and warns of each peer that a test has stopped on purpose. -->
  <logger name="org.apache.ratis" level="${ratis.log:-OFF}"/>
  <logger name="io.tideline" level="${tideline.log:-WARN}"/>

  <root level="WARN">
    <appender-ref ref="console"/>
  </root>
</configuration>
