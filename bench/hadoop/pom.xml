<?xml version="1.0" encoding="UTF-8"?>
<!-- Builds nothing. Hadoop's own jars lack its native library, and this one, from the Trino project, carries a build of it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>yarnlet</groupId>
  <artifactId>bench-native</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>io.trino.hadoop</groupId>
      <artifactId>hadoop-apache</artifactId>
      <version>3.4.3-1</version>
    </dependency>
  </dependencies>
</project>
