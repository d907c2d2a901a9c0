<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>testreach</groupId>
  <artifactId>jacoco-library</artifactId>
  <version>1</version>
  <dependencies>
    <dependency><groupId>org.jacoco</groupId><artifactId>org.jacoco.core</artifactId><version>0.8.16</version></dependency>
  </dependencies>
</project>
