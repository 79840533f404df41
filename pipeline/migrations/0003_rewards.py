from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("pipeline", "0002_draft_scenes")]

    operations = [
        migrations.AddField("participation", "gets_reward", models.BooleanField(null=True)),
        migrations.AddField("study", "checked_at", models.DateTimeField(null=True)),
        migrations.AddField("study", "check_problem", models.CharField(blank=True, max_length=200)),
        migrations.RenameField("study", "api_token", "sealed_token"),
        migrations.AlterField("study", "sealed_token", models.TextField(blank=True)),
    ]
